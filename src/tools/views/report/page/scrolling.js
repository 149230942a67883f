// Brings elements into view within one pane, and moves nothing else.

/** What a heading that sticks to the top of a pane may cover. */
const HEADING_HEIGHT = 28;

/**
 * A line counts as seen if its start is, and a word only if all of it is.
 * @param {Element} element
 */
function boxOf(element) {
  const { left, top, bottom, width } = element.getBoundingClientRect();
  return { left, top, bottom, right: left + Math.min(width, 120) };
}

/**
 * @param {Element} element
 * @param {Element} pane
 */
export function isInView(element, pane) {
  // Asking for the position of an element that the browser has skipped would make it lay that element out.
  if (!element.checkVisibility({ contentVisibilityAuto: true })) return false;
  const [box, { left, top }] = [boxOf(element), pane.getBoundingClientRect()];
  return (
    box.top >= top &&
    box.bottom <= top + pane.clientHeight &&
    box.left >= left &&
    box.right <= left + pane.clientWidth
  );
}

/**
 * Scrolls each way only if the element is out of view that way.
 * @param {Element} element
 * @param {Element} pane
 */
export function bringIntoView(element, pane) {
  const [box, { left, top }] = [boxOf(element), pane.getBoundingClientRect()];
  if (box.top < top + HEADING_HEIGHT || box.bottom > top + pane.clientHeight)
    scrollToUpperPart(element, pane);
  const width = Math.min(element.getBoundingClientRect().width, pane.clientWidth);
  if (box.left < left || box.left + width > left + pane.clientWidth + 1) {
    pane.scrollLeft += box.left - left - (pane.clientWidth - width) / 2;
  }
}

/**
 * @param {Element} element
 * @param {Element} pane
 */
export function scrollToUpperPart(element, pane) {
  pane.scrollTop +=
    element.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 4;
}

// The report's tests, in one process, so that they share one browser.

import "./contents.mjs";
import "./graphs.mjs";
import "./navigation.mjs";
import "./screens.mjs";
import "./selection.mjs";

"""The twin of testdata/programs/applications/log_analyser.hako; `large-log` compares them."""

import sys
from collections import defaultdict


class Route:
    __slots__ = ("errors", "requests", "seconds", "slowest")

    def __init__(self):
        self.requests = self.errors = 0
        self.seconds = self.slowest = 0.0


def busiest(counts, most):
    keys = sorted(counts, key=lambda key: (-counts[key], str(key)))
    return ", ".join(f"{key} ({counts[key]})" for key in keys[:most])


def row(label, cells):
    return label.ljust(20) + "".join(str(cell).rjust(10) for cell in cells)


def main(log):
    requests = total_bytes = skipped = 0
    statuses, hours, clients = defaultdict(int), defaultdict(int), defaultdict(int)
    routes = defaultdict(Route)
    with open(log, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            try:
                client, _, _, time, _, _, target, _, status, size, seconds = line.split(" ")
                status, size, seconds = int(status), 0 if size == "-" else int(size), float(seconds)
                if "\ufffd" in line:
                    raise ValueError
            except ValueError:
                skipped += 1
                continue
            requests += 1
            total_bytes += size
            statuses[status] += 1
            hours[time[13:15]] += 1
            clients[client] += 1
            route = routes[target.partition("?")[0]]
            route.requests += 1
            route.seconds += seconds
            route.slowest = max(route.slowest, seconds)
            if status >= 500:
                route.errors += 1

    print(f"{requests} requests, {total_bytes / 1048576:.1f} MiB, {len(clients)} clients")
    print("statuses: " + busiest(statuses, 10))
    print("busiest hours: " + busiest(hours, 3))
    print("busiest clients: " + busiest(clients, 3))
    print(row("route", ["requests", "errors", "mean s", "slowest s"]))
    for path, it in sorted(routes.items(), key=lambda item: (-item[1].seconds, item[0]))[:5]:
        print(row(path, [it.requests, it.errors, f"{it.seconds / it.requests:.3f}", f"{it.slowest:.3f}"]))
    print(f"{skipped} lines skipped")


main(sys.argv[1])

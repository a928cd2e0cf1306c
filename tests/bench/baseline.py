"""The floor for the alert benchmark: the same SDK calls, from a bare thread pool.

For each line on standard input it sends that many reports' worth of messages, and prints when it
began. It runs in a process of its own, as the service does.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from service.core.outbox.dispatcher import LANE_WIDTH
from service.core.providers.configured import real_senders
from service.core.providers.sending import Channel, Outgoing
from service.core.settings import read_settings


def main():
    senders = real_senders(read_settings(), "Rockport")
    messages = [
        Outgoing(1, Channel(channel), address, subject, text, urgent=True)
        for channel, address, subject, text in json.loads(sys.stdin.readline())
    ]
    with ThreadPoolExecutor(2 * LANE_WIDTH) as pool:
        for line in sys.stdin:
            began = time.monotonic()
            list(pool.map(lambda each: senders[each.channel](each), messages * int(line)))
            print(began, flush=True)


if __name__ == "__main__":
    main()

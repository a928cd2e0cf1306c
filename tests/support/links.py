"""The private links that a town has given out."""

import re

LINK = re.compile(r"https?://\S+/[pr]/\w+(?:\.ics)?")


def links_sent(town):
    words = [each.body for each in town.twilio.texts] + [each.text for each in town.sendgrid.emails]
    return set(LINK.findall(" ".join(words)))


def token_in(link):
    return link.removesuffix(".ics").rpartition("/")[2]


def tokens_sent(town):
    return set(map(token_in, links_sent(town)))

"""Asking in plain words for no more texts. Twilio acts on none of these."""

import re

from workflows.common.text import visible
from workflows.conversation.cues import phrases

_WRITE = r"(?:text|txt|messag|msg|contact|bother|remind)(?:e|ing)?"
_TEXTS = r"(?:the |these |those |your |all |any |any ?more )*(?:texts|messages|reminders|texting)"
_NO = r"(?:stop|quit|don'?t|dont|do not|never)"
_REQUEST = phrases(
    rf"{_NO} (?:ever )?{_WRITE} (?:me|us|this (?:number|phone))"
    r"(?! (?:back )?(?:until|before|after|at|while|tonight|today)\b)"
    rf"|{_NO} send(?:ing)? (?:me |us )?{_TEXTS}|stop {_TEXTS}|no more (?:texts|messages|reminders)"
    rf"|(?:don'?t|dont|do not|no longer) want (?:to (?:get|receive) )?{_TEXTS}"
    r"|(?:take|remove|delete) (?:me|us|my number|this number) (?:off|from)(?: of)? "
    r"(?:the|this|your)(?: \w+)? list"
    r"|unsubscribe (?:me|us)|opt (?:me|us) out|(?:want|like) to (?:unsubscribe|opt[- ]?out)"
    r"|no me (?:env[ií]e|mande|escriba)n?s? m[aá]s|no (?:quiero )?m[aá]s mensajes"
    r"|dejen? de (?:escribirme|(?:enviarme|mandarme) mensajes)"
    r"|pare(?:m)? de (?:me )?(?:mandar|enviar) mensage(?:m|ns)|n[aã]o quero mais mensagens"
    r"|n[aã]o (?:me )?(?:mand|envi)[ae]m? mais (?:mensage(?:m|ns)|msgs?|sms)"
    r"|para de (?:me )?(?:mandar|enviar) (?:mensage(?:m|ns)|msgs?|sms)"
    r"|(?:no me (?:env[ií]e|mande)n?s?|deja de (?:enviarme|mandarme)) (?:mensajes|textos)"
)
#: "Please don't stop texting me", "why did you stop texting me?"
_OPPOSITE = phrases(r"(?:don'?t|dont|not|never|did(?:n'?t)? (?:you|u)|if you) (?:stop|quit)")
#: A request only when they are all of the text. CANCEL, END and QUIT may mean much else.
_ALONE = re.compile(
    r"(?:stop(?: ?all| it| this| now| already)? ?)+|unsubscribe|opt ?out|revoke|remove me"
    r"|leave (?:me|us) alone|basta|parar"
)
_MANNERS = phrases(r"please|pls|plz|just|thanks?(?: you)?|i|can you|again|any ?more|por favor")


def has_a_request(text: str) -> bool:
    return bool(_REQUEST.search(_OPPOSITE.sub("_ ", visible(text))))


def is_only_a_request(text: str) -> bool:
    rest, requests = _REQUEST.subn(" ", _OPPOSITE.sub("_ ", visible(text)))
    words = " ".join(re.findall(r"\w+", _MANNERS.sub(" ", rest))).lower()
    return bool(_ALONE.fullmatch(words) if words else requests)

"""Finding facts in sentences without depending on their wording. Where the JSON has a field for the fact, use that."""

import re

# Some tests need these words to be absent. Another needs each to be present, so that a new wording cannot go unseen.
FALSE_READING = "false"
LATER_VERSION = "this version"
MAINS = "mains"
VENDOR = "vendor"


def mentions(text, token):
    """How often the token stands by itself, so "5" is not in "52.3" or "gen5x16", however the lines are wrapped.

    Case counts only if the token has capitals. A lone word without any is a stem: "cool" is in "Cooling".
    """
    stem = re.fullmatch("[a-z]+", token)
    start = r"(?<!\w)(?<!\d\.)" if token[0].isalnum() else ""
    end = r"(?!\w|\.\d)" if token[-1].isalnum() and not stem else ""
    flags = re.IGNORECASE if token.islower() else 0
    return len(re.findall(start + re.escape(token) + end, " ".join(text.split()), flags))


def holds(text, *tokens):
    return all(mentions(text, token) for token in tokens)


def a_line_holds(text, *tokens):
    return any(holds(line, *tokens) for line in text.splitlines())


def quotes(text, *sentences):
    """Whether printed text has these sentences of the JSON. It may wrap them, and join them to others."""

    def squeezed(words):
        return "".join(words.split()).lower().rstrip(".")

    return bool(sentences) and all(sentence and squeezed(sentence) in squeezed(text) for sentence in sentences)


def sentences_in(text):
    """With their numbers masked, so that what is said of two boards can be compared."""
    return set(re.split(r"(?<=\.) ", re.sub(r"\d+(\.\d+)?", "#", text).strip()))


def errors_in(text):
    """The errors on standard error, without their help."""
    return [line for line in text.splitlines() if line.startswith("error: ")]

"""The library's messages name the flags of the command line. Here they come to name Python's arguments."""

import re

# Those that are not simply spelled with underscores and an equals sign.
_ARGUMENTS = {
    "balance": "balance=True",
    "encoder-set": "encoder_options=",
    "keep-outliers": "keep_outliers=True",
    "keep-rows": "keep_rows=True",
    "lambda": "lam=",
    "learner-set": "learner_options=",
    "no-intercept": "intercept=False",
    "outputs": "y",
    "probabilities": "probabilities=True",
    "risk": "risk=True",
    "seed": "random_state=",
    "set": "options=",
    "spans": "spans()",
    "split-by": "groups=",
    "target": "y",
    "weight": "sample_weight=",
}
_WORDS = "auto|blocks|comma|cpu|direct|double|forward|none|point|random|rows|standard"
# Quoted text is the user's own, and stays as it is.
_FLAG = re.compile(
    r"(?<!\w)'[^']*'(?!\w)|(?<![\w-])--(?P<flag>[a-z]+(?:-[a-z]+)*)"
    rf"(?: (?:(?P<key>[\w.]+)=(?P<value>\w*)|(?P<number>\d+(?:\.\d+)?)|(?P<word>{_WORDS})\b|(?P<quoted>'[^']*')))?"
)


def _argument(match: re.Match[str]) -> str:
    flag = match["flag"]
    if flag is None:
        return match[0]
    name = _ARGUMENTS.get(flag, flag.replace("-", "_") + "=")
    if not name.endswith("="):
        return name + match[0].removeprefix("--" + flag)
    if match["key"]:
        return f"{name}{{{match['key']!r}: {repr(match['value']) if match['value'] else '...'}}}"
    if flag == "missing" and match["quoted"]:
        return name + ("[]" if match["quoted"] == "''" else f"[{match['quoted']}]")
    return name + (repr(match["word"]) if match["word"] else match["number"] or match["quoted"] or "")


def in_python(message: str) -> str:
    """As "train with keep_rows=True". A terminal would obey the control codes in a name, so they show as text."""
    message = re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda code: f"\\x{ord(code[0]):02x}", message)
    return _FLAG.sub(_argument, message)

"""FMESession, with the escapes of FME's parsable text, and FMECoordSysManager."""

import re

from . import _host
from ._constants import FME_BUILD_NUM
from ._errors import FMEException, expect
from ._lacking import NamesWhatItLacks, lacking

# fmt: off
_CHARACTERS = {
    "space": " ", "comma": ",", "openparen": "(", "closeparen": ")", "lt": "<", "gt": ">", "quote": '"', "apos": "'",
    "semicolon": ";", "at": "@", "backslash": "\\", "solidus": "/", "lf": "\n", "cr": "\r", "tab": "\t",
    "opencurly": "{", "closecurly": "}", "openbracket": "[", "closebracket": "]", "dollar": "$", "amp": "&",
    "pipe": "|", "bell": "\a",
}
# fmt: on
_WORDS = {character: f"<{word}>" for word, character in _CHARACTERS.items()}
# `<uXXXX>` is a unit of UTF-16, so two of them may make one character.
_ESCAPE = re.compile(rf"<({'|'.join(_CHARACTERS)})>|(?:<u[0-9a-fA-F]{{4}}>)+")
_PROXY_CATEGORIES = ("fme_session_prop_network_proxy", "fme_session_prop_network_proxy_settings")


def decode(text: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        if escape[1]:
            return _CHARACTERS[escape[1]]
        return bytes.fromhex(re.sub("<u|>", "", escape[0])).decode("utf-16-be", "replace")

    return _ESCAPE.sub(unescaped, text)


def _escaped(character: str) -> str:
    if character in _WORDS or " " < character <= "~":
        return _WORDS.get(character, character)
    return "".join(f"<u{unit}>" for unit in character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split())


class FMESession(NamesWhatItLacks):
    def fmeBuildNumber(self) -> int:
        return FME_BUILD_NUM

    def encodeToFMEParsableText(self, text: str) -> str:
        return "".join(map(_escaped, expect(text, str, "the text")))

    def decodeFromFMEParsableText(self, parsableText: str) -> str:
        return decode(expect(parsableText, str, "the text"))

    def getProperties(self, propertyCategory: str, options: object = None) -> list[str]:
        if propertyCategory not in _PROXY_CATEGORIES:
            raise lacking(f"fmeobjects.FMESession.getProperties({propertyCategory!r})")
        # geoferry has no proxy settings of its own. Python's libraries follow the environment's.
        return []


class FMECoordSysManager(NamesWhatItLacks):
    def getCoordSysAsOGCDef(self, coordSysName: str, flavor: str = "OGC") -> str:
        """WKT, in OGC's or Esri's flavour, or the bare code for "EPSG"."""
        name = expect(coordSysName, str, "a coordinate system")
        match expect(flavor, str, "a flavour").upper():
            case "OGC" | "":
                return _host.current.crs_text(name, "wkt1")
            case "ESRI":
                return _host.current.crs_text(name, "esri_wkt")
            case "EPSG":
                listed = name if name.upper().startswith("EPSG:") else _host.current.crs_text(name, "authority_code")
                authority, _, code = listed.partition(":")
                if authority.upper() != "EPSG":
                    raise FMEException(f"{name!r} has no EPSG code")
                return code
        raise lacking(f"fmeobjects.FMECoordSysManager.getCoordSysAsOGCDef with the flavour {flavor!r}")

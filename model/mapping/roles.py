"""Recognises the roles of non-attribute columns, such as coordinates, codes and names."""

from __future__ import annotations

import re
from functools import lru_cache

from ..schema.tokenization import tokenize_text
from .header_tokens import MAX_HEADER_LENGTH, tokenize_header

# A header has a role if, without its qualifiers, it equals one of the role's tokens.
_ROLES = {
    "lon": "lon|long|longit|longitud|lng|longitude|longitudine|xlon|lonx|xlong|longx",
    "lat": "lat|latit|latitud|latitude|latitudine|ylat|laty",
    "x": "x|est|east|easting|xest|estx",
    "y": "y|nord|north|northing|ynord|nordy",
    "wkt": "wkt|geom|geometry|geometria|geomwkt|geometrywkt|wktgeom",
    "coordinates": "latlon|latlong|latlng",
    "id": (
        "id|cod|codice|code|iop|codiceiop|codiop|identificativo|codiceidentificativo|matricola"
        "|structurenumber|structureid|codiceunivoco|codiceainop|codainop|idstruttura"
        "|codicestruttura|sigla"
    ),
    "name": (
        "name|nome|denominazione|denominaz|denomin|denom|structure|structurename|nomestruttura"
        "|denominazionelocale|nomelocale|localname"
    ),
    "road": (
        "strada|nomestrada|denominazionestrada|stradaappartenenza|codicestrada|siglastrada|road"
        "|roadname|route|highway|hwyname|stradaprovinciale|denominazstrada|arteria|arteriastradale"
    ),
    "kilometre": "km|progressiva|progressivakm|progrkm|progkm|progressivachilometrica|chainage",
    "inspection_date": (
        "dataispezione|dataultimaispezione|ultimaispezionedata|ultimaispezione|ispezionedata"
        "|inspectiondate|dateinspection|lastinspection|lastinspectiondate|datelastinspection"
    ),
    "attribute": "attribute|attributo",
    "value": "value|valore",
    "means": "means|meaning|significato|significa",
}
POSITION_ROLES = ("lon", "lat", "x", "y", "wkt", "coordinates")
_ROLE_BY_TOKEN = {token: role for role, tokens in _ROLES.items() for token in tokens.split("|")}
_COORDINATES = re.compile(r"coord(?:inat[ae]s?)?|gps")
_QUALIFIERS = re.compile(
    rf"{_COORDINATES.pattern}|(?:wgs|etrs|etrf|ed|utm|epsg|nad)?\d*n?|gauss|boaga|gb|fuso"
    r"|geografic\w+|m|dd|dms|deg|degrees|gradi|dec|decimal[ei]?|sessa\w+|centro|point|punto"
    r"|inizio|iniziale|start"
)


@lru_cache(maxsize=4096)
def get_header_role(header: str) -> str | None:
    """Return the key of `_ROLES` that `header` names, or None."""
    header = header[:MAX_HEADER_LENGTH]
    header_tokens = tokenize_header(header)
    key = "".join(token for token in header_tokens if not _QUALIFIERS.fullmatch(token))
    if not key and any(map(_COORDINATES.fullmatch, header_tokens)):
        if "e" in tokenize_text(header):  # a stop word
            return "x"
        return "y" if "n" in header_tokens else "coordinates"
    return _ROLE_BY_TOKEN.get(re.sub("^coord|coord$", "", key))

"""Which column of a label file holds what."""

from collections.abc import Mapping, Sequence

from pocketderm_train.errors import DataError
from pocketderm_train.tables import Table, column_key

Named = Mapping[str, str | None]
"""For each role, the column that the user named."""

FOLDER = "folder"
"""As the label column: the name of each photo's folder."""

# For each role, its usual names in ranks. A lower rank is used only where no higher one is there.
_USUAL = {
    "image": (
        "image img photo picture file filename path filepath imagepath imgpath imagefile imgfile"
        " imagefilename photopath photofile",
        "imagename imgname photoname imageid imgid photoid isicid",
        "id name",
    ),
    "label": (
        "label labels class classname diagnosis diagnostic dx target",
        "condition disease category",
    ),
    "group": (
        "group groupid patient patientid subject subjectid participant participantid",
        "case caseid",
        "lesion lesionid",
    ),
    "split": ("split subset set partition",),
    "condition": ("condition",),
    "skin_type": (
        "skintype",
        "fitzpatrick fitspatrick fitzpatricktype fitzpatrickskintype fitzpatrickscale"
        " fst phototype",
    ),
}
_REQUIRED = ("image", "label")


def recognised(header: Sequence[str], named: Named) -> int:
    """How many roles a row has a name for: what tells a header from a title or from data."""
    keys = set(map(column_key, header))
    return sum(any(keys & rank for rank in _ranks(role, named)) for role in _USUAL)


def find_columns(table: Table, named: Named) -> dict[str, str]:
    """The column for each role that the table has."""
    found: dict[str, str] = {}
    for role in sorted(_USUAL, key=lambda role: not named.get(role)):
        option = f"--{role.replace('_', '-')}-column"
        free = [name for name in table.header if named.get(role) or name not in found.values()]
        ranked = ([n for n in free if column_key(n) in rank] for rank in _ranks(role, named))
        names = next(filter(None, ranked), [])
        if len(set(names)) < len(names):
            raise DataError(f"{table.file}: two columns are named '{names[0]}'; rename one")
        if any(len({row.cells[name] for name in names}) > 1 for row in table.rows):
            raise DataError(
                f"{table.file}: columns {' and '.join(names)} could each be the {role}; "
                f"choose one with {option}"
            )
        if names:
            found[role] = names[0]
        elif role == "label" and named.get(role) == FOLDER:
            found[role] = FOLDER
        elif named.get(role) or role in _REQUIRED:
            missing = f"'{named[role]}'" if named.get(role) else f"for the {role}"
            raise DataError(
                f"{table.file}: no column {missing} among {', '.join(table.header)}; "
                f"name it with {option}"
            )
    return found


def finer_groups(table: Table, roles: Mapping[str, str]) -> list[str]:
    """The group's column, then those that stand in where it is empty, such as a lesion's id."""
    free = [
        name for name in table.header if name == roles.get("group") or name not in roles.values()
    ]
    return [name for rank in _ranks("group", {}) for name in free if column_key(name) in rank]


def _ranks(role: str, named: Named) -> list[set[str]]:
    if name := named.get(role):
        return [{column_key(name)}]
    return [set(names.split()) for names in _USUAL[role]]

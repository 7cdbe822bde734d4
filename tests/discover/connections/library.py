"""Notes whose words alone give them a known structure."""

FILLER = [
    "Renew the passport before summer; the embassy wants two photographs and a birth certificate.",
    "The boiler leaks from its pressure valve, and the plumber suspects limescale in the exchanger.",
    "Quarterly taxes: gather invoices, mileage receipts and the accountant's questionnaire.",
    "Puppy training needs patience, tiny treats, a whistle and a longer leash.",
    "Piano recital programme: nocturne, sonata, interval, then a ragtime encore.",
    "Telescope collimation: centre the secondary mirror, then tighten each primary screw.",
]


def add_filler(notes, **fields):
    return [notes.add_note(text.split()[0].strip(":"), text, **fields) for text in FILLER]


def add_chain(notes, left="glacier moraine crevasse", right="vineyard harvest barrel", folders=("Notes",) * 3, tail=""):
    """A and C share no word, and B has a sentence for each."""
    first, second = left.split()[0], right.split()[0]
    return (
        notes.add_note(
            f"{first}ology",
            f"Nothing more to be said of it.\nAll about the {left} {first}ward.{tail}",
            folder=folders[0],
        ),
        notes.add_note(
            f"{first}{second}", f"There is the {left} here.\nThen there is the {right} too.", folder=folders[1]
        ),
        notes.add_note(f"{second}ology", f"All about the {right} {second}ward.", folder=folders[2]),
    )


def triples(result):
    return [(each["b"]["ref"], {each["a"].get("ref"), each["c"].get("ref")}) for each in result["items"]]


def every_page(call, tool, **arguments):
    page = call(tool, **arguments)
    items = page["items"]
    while "next_cursor" in page:
        page = call(tool, **arguments, cursor=page["next_cursor"])
        items += page["items"]
    return items

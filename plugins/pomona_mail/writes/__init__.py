"""The write tools."""

from pomona.api import SAVE_ATTACHMENT
from pomona_mail.writes import sending, triage, upkeep

WRITE_TOOLS = (*triage.TOOLS, *sending.TOOLS, *upkeep.TOOLS, SAVE_ATTACHMENT)

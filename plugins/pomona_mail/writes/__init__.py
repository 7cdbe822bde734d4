"""The write tools."""

from pomona.api import SAVE_ATTACHMENT
from pomona_mail.writes import inviting, sending, triage, upkeep

WRITE_TOOLS = (*triage.TOOLS, *sending.TOOLS, inviting.TOOL, *upkeep.TOOLS, SAVE_ATTACHMENT)

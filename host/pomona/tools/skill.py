"""A plugin's skill, checked as it is loaded."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from mcp.extensions.skills.catalog import SkillCatalog


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    text: str
    catalog: SkillCatalog

    @classmethod
    def read(cls, folder: Path) -> Skill:
        catalog = SkillCatalog(folder)
        front = catalog.skills[f"skill://{folder.name}/SKILL.md"].frontmatter
        return cls(folder.name, str(front["description"]), str(catalog.files[f"{folder.name}/SKILL.md"]), catalog)

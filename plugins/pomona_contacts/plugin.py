"""The hooks through which the host finds everything else."""

POMONA_API = 1

"""A planted booking as schema.org describes it in mail."""

from __future__ import annotations

from datetime import date
from typing import Any

from benchmarks.noisy.letters import USER


def booking_markup(kind: str, code: str, firm: str, when: date, *, cancelled: bool) -> dict[str, Any]:
    time = when.isoformat()
    provider = {"@type": "Organization", "name": firm}
    if kind == "delivery":
        return {"@type": "ParcelDelivery", "trackingNumber": code, "carrier": provider, "expectedArrivalUntil": time}
    if kind == "bill":
        return {"@type": "Invoice", "confirmationNumber": code, "provider": provider, "paymentDueDate": time}
    name, subject, details = {
        "flight": ("Flight", {"@type": "Flight", "airline": provider, "departureTime": time}, {}),
        "train": ("Train", {"@type": "TrainTrip", "provider": provider, "departureTime": time}, {}),
        "stay": ("Lodging", {"@type": "LodgingBusiness", "name": firm}, {"checkinDate": time}),
        "table": ("FoodEstablishment", {"@type": "FoodEstablishment", "name": firm}, {"startTime": time}),
    }[kind]
    return {
        "@type": f"{name}Reservation",
        "reservationNumber": code,
        "reservationStatus": f"http://schema.org/Reservation{'Cancelled' if cancelled else 'Confirmed'}",
        "underName": {"@type": "Person", "name": USER},
        "reservationFor": subject,
        **details,
    }

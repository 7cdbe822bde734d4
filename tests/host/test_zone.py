from datetime import datetime, timedelta

from pomona.system import zone


def test_a_connected_client_follows_the_mac_into_another_zone(mac, tmp_path, monkeypatch):
    def fly_to(name):
        flight.setenv("TZ", name)  # stands in for the system's setting, which tzlocal and the C library read
        zone.LOCALTIME.write_text(name)

    with monkeypatch.context() as flight:
        flight.setattr(zone, "LOCALTIME", tmp_path / "localtime")
        fly_to("America/Phoenix")
        following, pinned = mac.client(TZ=""), mac.client(POMONA_TIMEZONE="Europe/Paris")
        assert (str(following.session.policy.zone), str(pinned.session.policy.zone)) == (
            "America/Phoenix",
            "Europe/Paris",
        )
        fly_to("Asia/Tokyo")
        assert (str(following.session.policy.zone), str(pinned.session.policy.zone)) == ("Asia/Tokyo", "Europe/Paris")
        assert datetime.now().astimezone().utcoffset() == timedelta(hours=9)
    zone.local_zone()  # back home, for the tests that follow

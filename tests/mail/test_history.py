"""What is history in a reply, and what its writer wrote."""

import pytest

from pomona_mail.decoders.mime import parse
from pomona_mail.decoders.quoted_people import quoted_people
from pomona_mail.decoders.quotes import own_words

KARI = "Kari Nord <kari@x.example>"
BLOCKS = [
    f"Fra: {KARI}\nSendt: mandag 2. mars 2026 10:00\nTil: Ola\nEmne: Noe annet",
    f"Od: {KARI}\nWysłano: poniedziałek, 2 marca 2026 10:00\nDo: Jan Kowalski\nTemat: Budget",
    f"Kimden: {KARI}\nGönderildi: 2 Mart 2026 Pazartesi 10:00\nKime: Ali\nKonu: Budget",
    f"De\xa0: {KARI}\nEnvoyé\xa0: lundi\nÀ\xa0: Luc\nObjet\xa0: Autre",
    f"*Feladó:* {KARI}\n*Elküldve:* 2026. március 2., hétfő 10:00\n*Címzett:* A <a@x.hu>;\nB <b@x.hu>\n*Tárgy:* Más",
    f"Από: {KARI}\n\nΣτάλθηκε: Δευτέρα, 2 Μαρτίου 2026 10:00 πμ\n\nΠρος: Νίκος\n\nΘέμα: RE: Budget",
    f"-----Pesan Asli-----\nDari: {KARI}\nKepada: a@x.id\nTanggal: 02/03/2026 10.00\nPerihal: Lain",
]
ATTRIBUTIONS = [
    "Den 2. mars 2026 kl. 10:00 skrev Kari Nord <\nkari@x.example>:",
    f"man. 2. mar. 2026 kl. 10:00 {KARI}\nskrev:",
    f"pon., 2 mar 2026 o 10:00 {KARI} napisał(a):",
    f"{KARI}, 2 Mar 2026 Pzt, 10:00 tarihinde şunu\nyazdı:",
    f"Le 2 mars 2026 à 10:00, {KARI} a écrit\xa0:",
    f"On Mon, 2 Mar 2026 at 10:00, {KARI} wrote:\n\n\n\n",
]


@pytest.mark.parametrize(
    "history",
    [
        *(f"{block}\n\nEarlier words" for block in BLOCKS),
        *(f"{line}\n{mark}Earlier words" for line in ATTRIBUTIONS for mark in ("> ", "")),
        "От: Иван Петров\nОтправлено: понедельник\nКому: Анна\n\nEarlier words",
        "Saatja: Mari Tamm\nSaadetud: 2. märts 2026 10:00\nAdressaat: Jaan\nTeema: Budget\n\nEarlier words",
        "W dniu 2.03.2026 o 10:00, Jan Kowalski pisze:\n> Earlier words",
        "Jan napisał(a):\n> Earlier words",
    ],
)
@pytest.mark.parametrize("reply", ["Agreed.\n\n", "PS: see you on 3 May 2026 at 10:00\n"])
def test_the_reply_alone(reply, history):
    assert own_words(reply + history, "Re: Budget") == reply.strip()


@pytest.mark.parametrize("history", BLOCKS + ATTRIBUTIONS)
def test_whom_it_quotes_is_known(history):
    mime = parse(f"Subject: Re: Budget\n\nAgreed.\n\n{history}\n> Earlier words".encode())
    assert "kari@x.example" in quoted_people(mime, [])


@pytest.mark.parametrize(
    "text",
    [
        "From: Paris\nDeparts: 3 May 2026 10:00\nTo: Rome\nClass: First",
        "Fra: Oslo\nAvgang: 3. mai 2026 10:14\nTil: Bergen\nSete: 4A",
        f"Host: {KARI}\nWhen: 3 May 2026 10:00\nWhere: Room Pangolin\nWhat: Budget",
        "Guest: Ann Lee\nCheck-in: 3 May 2026 15:00\nHotel: Grand Narwhal\nBed: Double",
        "Name: Ann Lee\nE-mail: ann@x.example\nBorn: 3 May 1980\nCity: Leeds",
        "The contract says:\n> Rent is due monthly.",
        "合同里写着：\n> 租金按月支付。",
        "Our minutes of 3 May 2026 say:\n\n> Rent is due monthly.",
    ],
)
def test_what_someone_wrote_stays(text):
    text = f"Here it is.\n\n{text}\n\nSo we must act."
    assert own_words(text, "Re: Budget") == text


@pytest.mark.parametrize("prefix", ["VS", "PD", "İLT", "Továbbítás"])
def test_a_forward_in_another_language_keeps_what_it_forwards(prefix):
    assert own_words(f"Se her\n\n{BLOCKS[0]}\n\nTheirs", f"{prefix}: Budget", is_reply=True).endswith("Theirs")


@pytest.mark.parametrize("lead", ["The contract says:", "Look at this.", "As the lawyer wrote:"])
@pytest.mark.parametrize(
    "history",
    [
        "",
        f"<div>On 2 March 2026, {KARI} wrote:</div><blockquote>Earlier</blockquote>",
        "<blockquote type=cite>Earlier<blockquote>still earlier</blockquote></blockquote>",
    ],
)
def test_an_indented_passage_is_not_history(mail, client, lead, history):
    html = f"<p>{lead}</p><blockquote style='margin:0 0 0 40px;border:none'>Rent is due.</blockquote><p>So we act.</p>"
    ref = mail.add_message("Re: Lease", html=html + history)
    text = client.call("apple_mail_get_thread", ref=ref)["items"][0]["text"]
    assert " ".join(text.split()) == f"{lead} > Rent is due. So we act."

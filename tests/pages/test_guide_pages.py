import re

from tests.support.client import admin_client


def test_every_page_and_picture_of_the_guide_is_served(engine):
    client = admin_client()
    pages = re.findall(r'<li><a href="(\w+)">', client.get("/guide/").text)
    assert len(pages) == 5
    for page in pages:
        pictures = re.findall(r'<img src="(images/[^"]+)"', client.get(f"/guide/{page}").text)
        assert {client.get(f"/guide/{it}")["Content-Type"] for it in pictures} == {"image/png"}
    assert client.get("/guide/nothing").status_code == 404

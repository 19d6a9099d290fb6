"""Pages without a browser, from the database of the test process."""

import re

from django.test import Client

from accounts.models import Role, User


def admin_client():
    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(User.objects.create(email="admin@example.com", role=Role.ADMIN))
    return client


def member_client(email, role):
    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(User.objects.create(email=email, role=role))
    return client


def shown_form(client, address):
    """The hidden fields of a page's forms, as a browser would send them."""
    return hidden_fields(client.get(address).text)


def hidden_fields(page):
    return dict(re.findall(r'<input type="hidden" name="([^"]+)"(?: value="([^"]*)")?', page))

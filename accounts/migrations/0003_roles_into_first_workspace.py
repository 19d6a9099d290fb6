from django.db import migrations


def move_roles(apps, schema_editor):
    users, memberships = (apps.get_model('accounts', it).objects for it in ('User', 'Membership'))
    for user in users.all():
        memberships.create(workspace_id=1, user=user, role=user.role, is_active=user.is_active)
    users.filter(role='admin', is_active=True).update(is_installation_admin=True)
    users.filter(is_active=False).update(removals=1)
    apps.get_model('accounts', 'AuditEntry').objects.update(workspace_id=1)


class Migration(migrations.Migration):

    dependencies = [('accounts', '0002_workspaces')]

    operations = [migrations.RunPython(move_roles)]

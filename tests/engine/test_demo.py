from runs.demo.workflow import demo_version


def test_a_demo_that_was_changed_sends_its_mail_like_any_workflow(engine, mail):
    demo = demo_version("ada@example.com")
    email = {
        "block_type": "send_email",
        "label": "tell",
        "recipients": ["bob@example.com"],
        "subject": "Hi",
        "body": "Hello",
    }
    changed = engine.publish([email], demo.workflow)

    run = engine.run(changed)

    assert run.status == "completed"
    assert [message["Subject"] for message in mail.messages] == ["Hi"]
    assert demo_version("ada@example.com").workflow_id != changed.workflow_id

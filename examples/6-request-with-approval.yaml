format: 1
title: A request form with approval
description: Someone fills in a short form to ask for a purchase. An approver decides in the inbox, and the answer goes back by email.
parameters:
  - {key: item, title: "What do you need?"}
  - {key: amount, type: number, title: "What does it cost?"}
  - {key: reason, title: "What is it for?", required: false}
  - {key: email, title: Your email address}
blocks:
  - block_type: human_interaction
    label: decision
    title: Ask for approval
    todo:
      - Name who may decide, and who is told by email.
    instructions: |
      {{ email }} asks for {{ item }}, at {{ amount }}.
      {{ reason }}
    on_reject: continue
  - block_type: conditional
    label: outcome
    title: Was it approved?
    branch_conditions:
      - description: Approved
        where:
          - {field: approved, op: equals, value: true}
        blocks:
          - block_type: send_email
            label: say_yes
            title: Say yes
            recipients: "{{ email }}"
            subject: "Approved: {{ item }}"
            body: "{{ decision.output.by }} approved your request. {{ decision.output.comment }}"
      - is_default: true
        blocks:
          - block_type: send_email
            label: say_no
            title: Say no
            recipients: "{{ email }}"
            subject: "Not approved: {{ item }}"
            body: "{{ decision.output.by }} turned your request down. {{ decision.output.comment }}"

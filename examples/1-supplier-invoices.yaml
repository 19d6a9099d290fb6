format: 1
title: Supplier invoices with approval
description: Signs in to a supplier's portal, downloads the open invoices that are new, asks for approval and mails them to finance.
parameters:
  - {key: portal_url, title: Address of the portal}
  - {key: portal, type: credential, title: Sign in as}
  - {key: finance, title: Email address of finance}
blocks:
  - block_type: login
    label: sign_in
    title: Log in to the portal
    url: "{{ portal_url }}"
    credential: "{{ portal }}"
  - block_type: extraction
    label: invoices
    title: Read the invoice table
    table: true
  - block_type: filter_list
    label: unpaid
    title: Keep the open ones
    todo:
      - Change Status and Open to the heading and the word that your portal uses.
    items: "{{ invoices.output }}"
    where:
      - {field: Status, op: equals, value: Open}
  - block_type: for_loop
    label: each_invoice
    title: For each new invoice
    todo:
      - If your portal's heading is not Number, pick yours here (under More settings) and in the download.
    loop_over: "{{ unpaid.output }}"
    skip_seen: "{{ portal_url }} {{ portal.name }} {{ current_item.Number }}"
    mark_seen: auto
    loop_blocks:
      - block_type: file_download
        label: pdf
        title: Download its PDF
        actions:
          - {do: click, target: {words: PDF, row: "{{ current_item.Number }}"}}
  - block_type: conditional
    label: any_new
    title: Were there any?
    branch_conditions:
      - description: "Yes"
        where:
          - {op: not_empty}
        blocks:
          - block_type: human_interaction
            label: approval
            title: Ask for approval
            instructions: Pay these {{ run.files | length }} invoices?
            files: "{{ run.files }}"
          - block_type: send_email
            label: tell_finance
            title: Email finance
            recipients: "{{ finance }}"
            subject: "{{ run.files | length }} approved invoices"
            body: "{{ approval.output.by }} approved the attached invoices."
            file_attachments: "{{ run.files }}"
      - is_default: true
        blocks: []

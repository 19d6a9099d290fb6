format: 1
title: "Demo: collect open invoices"
description: Signs in to a small portal that comes with Blockwright, reads its open invoices into a ledger, and mails them to finance.
parameters:
  # Blockwright fills in the demo portal's address when the demo runs.
  - {key: portal_url, type: string, required: false, hidden: true}
  - {key: portal, type: credential, default: demo-portal, hidden: true}
blocks:
  - block_type: login
    label: sign_in
    title: Log in to the portal
    url: "{{ portal_url }}"
    parameters: [portal]
  - block_type: extraction
    label: invoices
    title: Read the invoice table
    table: true
  - block_type: filter_list
    label: suppliers
    title: List the suppliers
    items: "{{ invoices.output }}"
    unique_by: Supplier
    columns: [Supplier]
  - block_type: save_rows
    label: expect
    title: Keep them in a table
    table: Demo suppliers
    rows: "{{ suppliers.output }}"
    key: Supplier
  - block_type: filter_list
    label: unpaid
    title: Keep the open ones
    items: "{{ invoices.output }}"
    where:
      - {field: Status, op: equals, value: Open}
  - block_type: for_loop
    label: each_invoice
    title: For each invoice
    loop_over: "{{ unpaid.output }}"
    loop_blocks:
      - block_type: file_download
        label: pdf
        title: Download its PDF
        actions:
          - {do: click, target: {role: link, name: PDF, row: "{{ current_item.Number }}"}}
      - block_type: read_invoice
        label: details
        title: Read the PDF
        file: "{{ pdf.output }}"
        use_model: false
    collect:
      Supplier: "{{ current_item.Supplier }}"
      Collected: "{{ run.today }}"
      Number: "{{ details.output.number }}"
      Date: "{{ details.output.date }}"
      Total: "{{ details.output.total }}"
      Currency: "{{ details.output.currency }}"
      File: "{{ pdf.output }}"
  - block_type: save_rows
    label: ledger
    title: Enter them in the ledger
    table: Demo ledger
    rows: "{{ each_invoice.output }}"
    key: [Supplier, Number]
  - block_type: find_missing
    label: missing
    title: See who has sent none
    table: Demo ledger
    each: Supplier
    expected: "{{ suppliers.output }}"
    per: Collected
    until: "{{ run.today }}"
  - block_type: send_email
    label: tell_finance
    title: Email finance
    recipients: [finance@example.com]
    subject: "{{ unpaid.output | length }} open invoices"
    body: |
      These invoices are open. Their PDFs are attached.

      {% for invoice in each_invoice.output -%}
      {{ invoice.Supplier }}: {{ invoice.Currency }} {{ invoice.Total | format_number }}
      {% endfor %}
      Nothing is open from: {{ missing.output | join(", ", "Supplier") }}.
    file_attachments: "{{ run.files }}"

format: 1
title: Invoices from one portal
description: The part of "The monthly invoice job" that knows a portal. It signs in, and downloads each invoice that the table Ledger does not have. Make one for each kind of portal.
parameters:
  - {key: supplier, title: Supplier}
  - {key: portal_url, title: Address of the portal}
  - {key: portal, type: credential, title: Sign in as}
blocks:
  - block_type: login
    label: sign_in
    title: Log in to the portal
    url: "{{ portal_url }}"
    credential: "{{ portal }}"
  - block_type: extraction
    label: listed
    title: Read the invoice table
    todo:
      - Change Number to your table's heading, and PDF in the download to the words of its links.
    table: true
    columns: [Number]
    pages: all
  - block_type: find_rows
    label: known
    title: Read this supplier's ledger
    table: Ledger
    where:
      - {field: Supplier, op: equals, value: "{{ supplier }}"}
  - block_type: match_rows
    label: compared
    title: Keep the new ones
    items: "{{ listed.output }}"
    against: "{{ known.output }}"
    "on": Number
  - block_type: for_loop
    label: each_invoice
    title: For each new invoice
    loop_over: "{{ compared.output.missing }}"
    next_loop_on_failure: true
    loop_blocks:
      - block_type: file_download
        label: pdf
        title: Download its PDF
        actions:
          - {do: click, target: {words: PDF, row: "{{ current_item.Number }}"}}
    collect:
      Supplier: "{{ supplier }}"
      Number: "{{ current_item.Number }}"
      File: "{{ pdf.output }}"
  - block_type: evaluate
    label: fetched
    title: Hand back those that came
    value: "$ [invoice for invoice in each_invoice.output if invoice]"

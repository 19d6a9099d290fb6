format: 1
title: The monthly invoice job
description: For each row of the table Suppliers (with the columns Supplier, Workflow, Portal and Credential), fetches the invoices that are new, reads and names them, saves them to a folder and enters them in the table Ledger. Then it tells you who is missing. Each Workflow is one like "Invoices from one portal".
parameters:
  - {key: place, type: credential, title: Keep the invoices in, description: "A connection to a folder, a share or a drive."}
  - {key: report_to, title: Email the report to}
run_sequentially: true
blocks:
  - block_type: find_rows
    label: suppliers
    title: Read the suppliers
    table: Suppliers
  - block_type: for_loop
    label: each_supplier
    title: For each supplier
    loop_over: "{{ suppliers.output }}"
    next_loop_on_failure: true
    loop_blocks:
      - block_type: workflow_trigger
        label: fetched
        title: Fetch its new invoices
        workflow: "{{ current_item.Workflow }}"
        payload:
          supplier: "{{ current_item.Supplier }}"
          portal_url: "{{ current_item.Portal }}"
          portal: "{{ current_item.Credential }}"
      - block_type: for_loop
        label: each_invoice
        title: For each new invoice
        loop_over: "{{ fetched.output }}"
        next_loop_on_failure: true
        loop_blocks:
          - block_type: read_invoice
            label: invoice
            title: Read it
            file: "{{ current_item.File }}"
          - block_type: write_file
            label: named
            title: Name it
            filename: "{{ current_item.Supplier }} {{ invoice.output.date or 'undated' }} {{ current_item.Number }}.pdf"
            content: "{{ current_item.File }}"
          - block_type: save_files
            label: filed
            title: Save it to the folder
            connection: "{{ place }}"
            path: "{{ current_item.Supplier | safe_name }}"
            files: "{{ named.output }}"
            if_exists: skip
          - block_type: save_rows
            label: entered
            title: Enter it in the ledger
            note: This comes last, since what is in the ledger is never fetched again.
            table: Ledger
            key: [Supplier, Number]
            rows:
              Supplier: "{{ current_item.Supplier }}"
              Date: "{{ invoice.output.date }}"
              Number: "{{ current_item.Number }}"
              Net: "{{ invoice.output.net }}"
              Tax: "{{ invoice.output.tax }}"
              Total: "{{ invoice.output.total }}"
              Currency: "{{ invoice.output.currency }}"
              File: "{{ named.output }}"
              In doubt: "{{ invoice.output.doubts | reject('in', ['supplier', 'lines']) | join(', ') }}"
    collect:
      Not fetched: "{{ fetched.failed_items }}"
      Not filed: "{{ each_invoice.failed }}"
  - block_type: find_missing
    label: missing
    title: See who is missing for last month
    table: Ledger
    each: Supplier
    expected: "{{ suppliers.output }}"
    per: Date
  - block_type: evaluate
    label: problems
    title: Gather what failed
    value: |-
      {% for row in each_supplier.rows -%}
      {% if row.Status == "Failed" -%}
      {{ row.Supplier }}: {{ row.Reason }}
      {% endif -%}
      {% if row["Not fetched"] -%}
      {{ row.Supplier }}: {{ row["Not fetched"] }} of its invoices could not be fetched. The run shows which, and why.
      {% endif -%}
      {% for failure in row["Not filed"] or [] -%}
      {{ row.Supplier }}, invoice {{ failure.item.Number }}: {{ failure.reason }}
      {% endfor -%}
      {% endfor -%}
  - block_type: send_email
    label: report
    title: Email the report
    recipients: "{{ report_to }}"
    subject: "Invoices: {{ missing.output | length }} of {{ suppliers.output | length }} suppliers missing{{ ', and there were failures' if problems.output }}"
    body: |
      {% for gap in missing.output -%}
      {{ gap.Supplier }} has no invoice for {{ gap.Date }}.
      {% endfor %}
      {{ problems.output }}
      {{ run.url }}

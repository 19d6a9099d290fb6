format: 1
title: An emailed invoice, filed and checked against its order
description: Saves each PDF of an email under its supplier and month, looks up its order in your database, and asks a person if they do not agree. Start it with the trigger "A new email", for attachments named *.pdf.
parameters:
  - {key: email, type: json, title: The email}
  - {key: share, type: credential, title: Keep the invoices in, default: invoices, description: "A connection to a folder, a share or a drive."}
  - {key: database, type: credential, title: The orders are in, default: orders, description: A connection to a database.}
blocks:
  - block_type: for_loop
    label: each_invoice
    title: For each attachment
    loop_over: "{{ email.attachments }}"
    loop_blocks:
      - block_type: read_invoice
        label: invoice
        title: Read it
        file: "{{ current_item }}"
      - block_type: save_files
        label: filed
        title: Save it under supplier and month
        connection: "{{ share }}"
        path: "{{ (invoice.output.supplier or email.from_email or 'Unknown') | safe_name }}/{{ (invoice.output.date or 'undated')[:7] }}"
        files: "{{ current_item }}"
      # Change the table and the columns to those of your database.
      - block_type: sql_query
        label: order
        title: Look up its order
        connection: "{{ database }}"
        query: SELECT number AS order_number, total FROM orders WHERE number = :number
        values: {number: "{{ invoice.output.order_number }}"}
      - block_type: match_rows
        label: comparison
        title: Compare the totals
        items:
          - {order_number: "{{ invoice.output.order_number }}", total: "{{ invoice.output.total }}"}
        against: "{{ order.output }}"
        on: order_number
        compare: total
      - block_type: conditional
        label: agrees
        title: Do they agree?
        branch_conditions:
          - description: They do not
            where:
              - {field: matched, op: empty}
            blocks:
              - block_type: human_interaction
                label: decision
                title: Ask a person
                instructions: "Invoice {{ invoice.output.number }} does not agree with its order. It is in {{ filed.output[0].path }}."
                data: {Invoice: "{{ invoice.output.total }}", Order: "{{ order.output }}"}
                files: "{{ current_item }}"
                on_reject: continue

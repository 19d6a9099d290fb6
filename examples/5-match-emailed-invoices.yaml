format: 1
title: Emailed invoices matched to orders
description: Reads the PDF invoices that came by email, compares each with its order in a spreadsheet, and mails you those that do not agree.
parameters:
  - {key: mail_server, title: Mail server (IMAP)}
  - {key: port, type: integer, title: Its port, default: 993}
  - {key: mailbox, type: credential, title: Sign in as}
  - {key: orders, type: file, title: Orders, description: A spreadsheet with the columns Order and Total.}
  - {key: report_to, title: Email the report to}
blocks:
  - block_type: email_inbox
    label: emails
    title: Read this week's invoice emails
    host: "{{ mail_server }}"
    port: "{{ port }}"
    credential: "{{ mailbox }}"
    subject: invoice
    newer_than_days: 7
    max_results: 1000
  - block_type: filter_list
    label: with_files
    title: Keep those with a file
    items: "{{ emails.output }}"
    where:
      - {field: attachments, op: not_empty}
  - block_type: for_loop
    label: invoices
    title: For each email
    loop_over: "{{ with_files.output }}"
    loop_blocks:
      - block_type: file_url_parser
        label: invoice
        title: Read the invoice
        todo:
          - Enter the words that stand before each value on your suppliers' invoices.
        file_url: "{{ current_item.attachments[0] }}"
        fields:
          Order: {after: "Order:"}
          Total: {after: "Total due:"}
  - block_type: file_url_parser
    label: order_rows
    title: Read the orders
    file_url: "{{ orders }}"
  - block_type: match_rows
    label: comparison
    title: Compare them
    items: "{{ invoices.output }}"
    against: "{{ order_rows.output }}"
    on: Order
    compare: Total
  - block_type: send_email
    label: report
    title: Email the report
    recipients: "{{ report_to }}"
    subject: "{{ comparison.output.matched | length }} of {{ invoices.output | length }} invoices match their order"
    body: |
      The amount differs: {{ comparison.output.different | map(attribute="Order") | join(", ") }}
      There is no such order: {{ comparison.output.missing | map(attribute="Order") | join(", ") }}

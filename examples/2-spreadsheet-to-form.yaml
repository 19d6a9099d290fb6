format: 1
title: Spreadsheet rows into a web form
description: Types each row of a spreadsheet into a form on a website, and mails it back with a status and a confirmation beside each row. The next run does only the rows that failed or are new.
parameters:
  - {key: sheet, type: file, title: Spreadsheet, description: "With the columns Name and Email, and none named Status, Reason or Confirmation."}
  - {key: form_url, title: Address of the form}
  - {key: report_to, title: Email the report to}
  - {key: results, title: Table for the confirmations, default: Form confirmations}
blocks:
  - block_type: file_url_parser
    label: rows
    title: Read the spreadsheet
    file_url: "{{ sheet }}"
  - block_type: for_loop
    label: each_row
    title: For each row
    loop_over: "{{ rows.output }}"
    next_loop_on_failure: true
    note: Name and Email together tell the rows apart. A row in which you change either is keyed as a new one.
    skip_seen: "{{ form_url }} {{ current_item.Name }} {{ current_item.Email }}"
    mark_seen: item
    loop_blocks:
      - block_type: navigation
        label: fill_in
        title: Fill in the form
        todo:
          - Change Name, Email and Submit to the words on your form.
        url: "{{ form_url }}"
        actions:
          - {do: fill, target: Name, value: "{{ current_item.Name }}"}
          - {do: fill, target: Email, value: "{{ current_item.Email }}"}
          - {do: click, target: Submit}
      - block_type: validation
        label: accepted
        title: Check that it was accepted
        expect: Thank you
        error_text: {role: alert}
        wait_seconds: 3
      - block_type: extraction
        label: receipt
        title: Read the confirmation
        todo:
          - Change Confirmation to the caption on the page that follows your form.
        continue_on_failure: true
        fields:
          number: Confirmation
      - block_type: save_rows
        label: note
        title: Keep the confirmation
        table: "{{ results }}"
        key: Entry
        rows:
          Entry: "{{ form_url }} {{ current_item.Name }} {{ current_item.Email }}"
          Confirmation: "{{ receipt.output.number | default('') }}"
    collect:
      Confirmation: "{{ receipt.output.number | default('') }}"
  - block_type: find_rows
    label: so_far
    title: Read all confirmations so far
    table: "{{ results }}"
  - block_type: evaluate
    label: confirmations
    title: List them by row
    value: "$ {it.Entry: it.Confirmation for it in so_far.output}"
  - block_type: evaluate
    label: beside
    title: Put each one beside its row
    value: >-
      $ [dict(row, Confirmation=confirmations.output.get(f"{form_url} {row.Name or ''} {row.Email or ''}"))
      for row in each_row.rows]
  - block_type: write_file
    label: report
    title: Save the report
    filename: results.xlsx
    content: "{{ beside.output }}"
  - block_type: send_email
    label: send_report
    title: Email the report
    recipients: "{{ report_to }}"
    subject: "{{ each_row.failed | length }} of {{ rows.output | length }} rows failed"
    body: The attached file has every row, with its confirmation or the reason why it has none. A row that an earlier run has done is marked Skipped.
    file_attachments: "{{ report.output }}"

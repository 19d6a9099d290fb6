format: 1
title: Paged API to CSV on SFTP
description: Fetches every page of a list from a web service, saves it as a CSV file named by the date, and uploads that to an SFTP server.
parameters:
  - {key: api_url, title: Address of the list}
  - {key: api_token, type: credential, title: Token for the web service}
  - {key: server, title: SFTP server}
  - {key: port, type: integer, title: Its port, default: 22}
  - {key: account, type: credential, title: Sign in to it as}
  - {key: folder, title: Folder on the server, default: exports}
blocks:
  - block_type: http_request
    label: records
    title: Fetch every page
    todo:
      - Under More settings, say where your service's replies have their items and the next page.
    url: "{{ api_url }}"
    auth: {type: bearer, credential: "{{ api_token }}"}
    paginate: {items: data, next: next}
    max_retries: 3
  - block_type: write_file
    label: export
    title: Save them as CSV
    filename: export-{{ run.today }}.csv
    content: "{{ records.output }}"
  - block_type: file_upload
    label: upload
    title: Upload the file
    storage_type: sftp
    files: "{{ export.output }}"
    credential: "{{ account }}"
    sftp_host: "{{ server }}"
    sftp_port: "{{ port }}"
    path: "{{ folder }}"

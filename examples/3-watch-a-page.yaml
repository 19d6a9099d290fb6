format: 1
title: Watch a page for a change
description: Reads one value on a page, such as a price or a status, and tells a chat channel when it differs from the last run.
parameters:
  - {key: page_url, title: Address of the page}
  - {key: watched, title: The words beside the value, default: Price}
  - {key: channel_url, title: Webhook address of the channel}
blocks:
  - block_type: extraction
    label: page
    title: Read the value
    url: "{{ page_url }}"
    fields:
      value: "{{ watched }}"
  - block_type: get
    label: before
    title: Recall the last one
    note: On the first run there is nothing to recall, so nothing counts as changed.
    key: last_value
    default: "{{ page.output.value }}"
    persist: true
  - block_type: conditional
    label: compare
    title: Has it changed?
    branch_conditions:
      - description: It has changed
        where:
          - {op: not_equals, value: "{{ page.output.value }}"}
        blocks:
          - block_type: chat_message
            label: tell
            title: Tell the channel
            webhook_url: "{{ channel_url }}"
            text: "{{ watched }} went from {{ before.output }} to {{ page.output.value }}: {{ page_url }}"
      - is_default: true
        blocks: []
  - block_type: set
    label: remember
    title: Remember it
    note: It comes last, so that a message that could not be posted is tried again by the next run.
    values:
      last_value: "{{ page.output.value }}"
    persist: true

"""Google: Gmail, Drive and Sheets."""

"""Microsoft 365, through Graph: Outlook, OneDrive, SharePoint and Excel."""

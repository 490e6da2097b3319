"""What is handed in: the HTML report, and the SAR narrative with its spreadsheet."""

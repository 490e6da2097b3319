"""What is handed in: the case report, the SAR, the closing memo, the EDD review, pictures and exports."""

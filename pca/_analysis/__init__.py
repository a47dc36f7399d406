"""What a decomposition says about rows: scores, imputed values, outliers and the certificate."""

"""Tools that know nothing of the bylaws: web, PDFs, spreadsheets and photos."""

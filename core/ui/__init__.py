"""The building blocks of every page: components, forms, tables and charts."""

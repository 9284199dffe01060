"""What a notification says, where it may go, and how it gets there. Nothing here touches the database."""

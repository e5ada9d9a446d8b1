"""From the bytes of a file to what it holds. Nothing here touches the database, the disk or the network."""

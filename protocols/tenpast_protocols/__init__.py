"""Values and bytes: ink, pen protocols, bus messages and file formats. Nothing here opens a device."""

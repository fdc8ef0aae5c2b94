"""What services and jobs share: running a release as a confined process, and keeping what it prints."""

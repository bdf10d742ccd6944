"""Drawing messages, stored or streaming."""

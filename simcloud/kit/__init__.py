"""What SimCloud and the SimSaaS providers share: errors, HTTP serving and the private operator API."""

"""Chapter 12: a daily sales report as a durable, scheduled, multi-tenant service."""

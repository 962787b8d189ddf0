from fallback_worker.monitoring.admin import alert_settings, alerts, channels

__all__ = ["alert_settings", "alerts", "channels"]

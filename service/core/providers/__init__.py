"""The only ways out: the real Twilio and SendGrid SDKs, each with a timeout."""

"""kyc-agent. Its public interface is the `kyc` command; nothing in this package is a public Python API."""

"""A cluster's own authority."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

_VALID = timedelta(days=365)


def _name(common: str, group: str | None = None) -> x509.Name:
    groups = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group)] if group else []
    return x509.Name([*groups, x509.NameAttribute(NameOID.COMMON_NAME, common)])


def new_key(file: Path) -> ec.EllipticCurvePrivateKey:
    key, form = ec.generate_private_key(ec.SECP256R1()), serialization.PrivateFormat.TraditionalOpenSSL
    file.write_bytes(key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()))
    return key


class Authority:
    """Its key is never written down, so no controller can sign with it."""

    def __init__(self) -> None:
        self._key, self._name = ec.generate_private_key(ec.SECP256R1()), _name("simcloud-cluster")
        signing = x509.KeyUsage(False, False, False, False, False, True, False, False, False)
        self.certificate = self._sign(self._name, self._key, [x509.BasicConstraints(True, 0), signing], critical=True)

    def issue(
        self, stem: Path, user: str, group: str | None = None, addresses: Sequence[str] = (), names: Sequence[str] = ()
    ) -> None:
        """Write `stem.crt` and `stem.key`."""
        known_as = [*map(x509.IPAddress, map(ip_address, addresses)), *map(x509.DNSName, names)]
        extensions = [x509.SubjectAlternativeName(known_as)] if known_as else []
        certificate = self._sign(_name(user, group), new_key(stem.with_suffix(".key")), extensions, critical=False)
        stem.with_suffix(".crt").write_text(certificate)

    def _sign(
        self,
        subject: x509.Name,
        key: ec.EllipticCurvePrivateKey,
        extensions: Sequence[x509.ExtensionType],
        critical: bool,
    ) -> str:
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            self._name, subject, key.public_key(), x509.random_serial_number(), now - timedelta(hours=1), now + _VALID
        )
        builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
        builder = builder.add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()

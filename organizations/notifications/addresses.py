"""Which network addresses a webhook may reach."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")
# Not on the internet, though some Python versions say so: protocol assignments, and Azure's address of the host.
NOT_PUBLIC = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))


def may_reach(address: Address, allowed: Iterable[Network]) -> bool:
    address = _carried(address)
    return _is_public(address) or any(address in network for network in allowed)


def _carried(address: Address) -> Address:
    """Some IPv6 addresses only wrap an IPv4 address, and packets end up there."""
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        return address.is_global and address in GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and not any(address in network for network in NOT_PUBLIC)

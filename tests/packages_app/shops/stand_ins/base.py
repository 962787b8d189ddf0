"""What the contract suite needs from a stand-in for a shop. Each kind is listed in `conftest.STAND_INS`."""

from abc import ABC, abstractmethod
from enum import Enum, auto

from labelkeep.sandbox import Fault


class Call(Enum):
    LIST = auto()  # A page of the open orders.
    READ = auto()  # Orders by id, or what their buyers were told.
    TELL = auto()  # The write that gives a buyer tracking numbers.
    OTHER = auto()


class StandIn(ABC):
    """A context manager that serves on loopback. Orders are named by the reference that Labelkeep will show.

    For each request, and outside any lock, it calls `on_call(Call)`, which may block or change the shop. That returns:

    NONE        Answer.
    ERROR       Do nothing, and answer 500.
    THROTTLED   Do nothing, and throttle as this kind of shop does.
    DROP        Do nothing, and close the connection.
    LOSE_REPLY  Do it, and close the connection.
    GARBLED     Do it, and answer with an error or with something unreadable.
    HANG        Close the connection, and append to `late` a function that does it.
    """

    page_size: int  # How many orders fill one page of the connector's list.

    def __init__(self):
        self.on_call = lambda call: Fault.NONE
        self.late = []

    @abstractmethod
    def __enter__(self): ...

    @abstractmethod
    def __exit__(self, *error): ...

    @abstractmethod
    def settings(self):
        """A `Shop`'s kind, url, key and secret."""

    @abstractmethod
    def place(self, *, street="90 Church St", paid=True, at=None):
        """Returns the reference of an order of 1,000 g to New York, NY 10007. All have one buyer and e-mail address.

        `at` is every stamp of the order. Nothing below need move a stamp.
        """

    @abstractmethod
    def set_clock(self, *, error_s=0, utc_offset_h=0): ...

    @abstractmethod
    def pay(self, reference): ...

    @abstractmethod
    def hold(self, reference): ...

    @abstractmethod
    def move(self, reference, street): ...

    @abstractmethod
    def add_item(self, reference):
        """An upsell of 400 g after checkout, as another line or as another fulfillment order."""

    @abstractmethod
    def cancel(self, reference): ...

    @abstractmethod
    def delete(self, reference): ...

    @abstractmethod
    def ship_by_hand(self, reference):
        """Without a tracking number."""

    @abstractmethod
    def told(self, reference):
        """A text for each e-mail with tracking that the buyer got, oldest first. It holds the tracking numbers."""

    @abstractmethod
    def shows(self, reference, number):
        """Whether the shop has this tracking number, and has not been told that it is void."""

    @abstractmethod
    def is_shipped(self, reference): ...

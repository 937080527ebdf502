"""Settings of the whole process that make coding quicker. A library's caller is left alone."""

import cv2
import numpy as np


def prepare_process() -> None:
    """Tune this process for coding. Only the command line and workers call this."""
    cv2.setNumThreads(1)  # the images are tiny, and batches already use one process a core
    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it hands
    # every clip's frame buffers back to the system, and faults them in again page by page.
    np.empty(30 << 20, np.uint8)

"""Apart from `store`, because boto is slow to load and most sites never need it."""

from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from storages.backends.s3 import S3Storage

PART = 8 * 1024 * 1024


class Bucket(S3Storage):  # type: ignore[misc]
    def __init__(self, *, addressing_style: str = "auto", **options: Any) -> None:
        config = Config(
            connect_timeout=5,
            read_timeout=60,
            retries={"total_max_attempts": 2},  # The job is tried again as a whole.
            s3={"addressing_style": addressing_style},
            # Many stores that are not Amazon's refuse its newer checksums, and each name holds one of ours.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        transfer = TransferConfig(multipart_threshold=PART, multipart_chunksize=PART, use_threads=False)
        super().__init__(client_config=config, transfer_config=transfer, max_memory_size=PART, **options)

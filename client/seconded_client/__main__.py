from seconded_client.hooks.fast_start import run_if_hook


def main() -> None:
    run_if_hook()
    from seconded_client.cli import cli  # noqa: PLC0415

    cli(prog_name="seconded")


if __name__ == "__main__":
    main()

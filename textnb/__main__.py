"""The `textnb` executable."""


def main() -> None:
    from textnb.cli import run

    run()


if __name__ == "__main__":
    main()
